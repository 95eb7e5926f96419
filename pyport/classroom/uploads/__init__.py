"""The files that carry scores and feedback back into Canvas and Moodle."""
