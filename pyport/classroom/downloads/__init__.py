"""From a bulk download or a folder to the students in it, each with their files."""
