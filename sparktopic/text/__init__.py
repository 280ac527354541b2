"""From text to cached blocks of token ids."""
