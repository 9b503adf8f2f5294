"""siteproof, a technical site auditor."""
