"""Who may call, and how much they may send. Both are settled before any route reads a body."""
