"""Publishing records without the names, addresses and paths in them."""
