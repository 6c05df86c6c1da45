"""Will this application live in this namespace, and what quota does it need?"""
