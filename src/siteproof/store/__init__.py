"""The audit file and the catalogue of audits."""
