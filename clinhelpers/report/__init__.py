"""Tables, figures and highlighted text, computed from stored runs."""
