"""The exercises that come with pyport: each a folder like any other, with what is known of its real ports."""
