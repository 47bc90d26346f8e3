"""What the phone app's worker calls in place of the HTTP server."""
