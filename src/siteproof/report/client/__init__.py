"""What goes to a client: the opening page, the branding, the PDF and the tickets."""
