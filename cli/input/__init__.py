"""What commands read: flags, files and the keyboard."""
