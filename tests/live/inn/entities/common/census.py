import gc


def countObjects() -> int:
    """Those of this interpreter that can hold others, without its garbage."""
    gc.collect()
    return len(gc.get_objects()) + gc.get_freeze_count()
