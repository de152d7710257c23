"""Makes the stubs and the case packs. It holds answers, so a class never gets it."""
