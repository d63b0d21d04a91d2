"""Tables, queries and encryption. Knows no recognition, and opens no transaction itself."""
