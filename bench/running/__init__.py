"""A request becomes stored rows. The caller is told, and renders them."""
