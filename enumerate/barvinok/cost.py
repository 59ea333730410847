def set_seconds(region):
    return 1.0
