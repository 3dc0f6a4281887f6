import os
import time


def leave(path, content=b"cut off", hours_ago=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (time.time() - 3600 * hours_ago,) * 2)
    return path
