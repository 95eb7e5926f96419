"""What runs inside a hand-in's process.

That process may be a course's own Python, back to 3.7, without pyport. So these modules import only NumPy, the
standard library and one another, and use no newer syntax outside annotations.
"""
