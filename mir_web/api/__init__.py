"""What every endpoint shares: tokens, pages of results, throttling, one error shape and the schema."""
