"""What every layer shares: the model of mail, ids, errors, settings and the audit log."""
