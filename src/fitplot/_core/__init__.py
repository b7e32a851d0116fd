"""What all figures share before anything is drawn. Nothing here knows matplotlib."""
