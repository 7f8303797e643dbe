"""Literature sources as the installation shares them, and the Explore page."""
