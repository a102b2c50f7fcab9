"""`has_resource`: is all of `want` in `available`?"""
