import os

os.environ["POOL_CACHE_DIR"] = ""
