"""Reading live namespaces, and asking a throwaway cluster what is wrong with them."""
