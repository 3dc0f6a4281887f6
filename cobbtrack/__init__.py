"""The site: settings, addresses, the job queue, accounts and the command line."""
