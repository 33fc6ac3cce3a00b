"""Mail's scriptable objects, read from the store on disk."""
