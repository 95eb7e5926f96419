"""Results as text, HTML, CSV, JUnit and Gradescope's JSON."""
