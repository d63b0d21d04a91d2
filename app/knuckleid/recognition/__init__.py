"""From pixels to decisions. Knows no SQL, HTTP or settings."""
