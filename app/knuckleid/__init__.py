"""Tell who is at the door from a picture of a finger knuckle."""
