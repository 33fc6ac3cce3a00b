"""The demo's invented mailbox: `mail.toml`, and the code that turns it into a store."""
