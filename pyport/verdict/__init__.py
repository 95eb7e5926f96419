"""From evidence to a result. Nothing here runs any code, or reads the text of an error."""
