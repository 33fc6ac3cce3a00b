"""What the tools share: definitions, arguments, replies, paging and dispatch."""
