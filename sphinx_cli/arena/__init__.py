"""`sphinx serve`: the pages of a run or a league over HTTP, and for an open league uploads and the ladder.

The command is four processes, which share nothing but the league's folder:

    the command   checks the uploads in the queue, and plays the ladder and practice games (keeper.py)
    the front     answers HTTP from memory, and puts uploads in the queue (app.py)
    two readers   turn logs into pages: the public ones (site.py), and entrants' own (own_page.py)

So no request waits for Python code that reads logs, and no game waits for a request. The last three run at
a low priority, and end when the command does, however that ends.
"""
