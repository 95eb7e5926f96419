Judge = object
def narrowed(told, *a): return told
