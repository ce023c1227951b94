"""Heavy requests run in a few processes beside the API's own.

Parsing, planning and rendering hold Python's lock, so in a thread they would delay every poll.
Each of these processes runs the same routes as the API, which hands it whole requests. So a route
needs no code to use them, and `middleware.is_heavy` alone says which requests do.
"""
