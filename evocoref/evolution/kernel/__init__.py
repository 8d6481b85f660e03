"""The compiled fitness kernel: the choices of up to 64 chromosomes, and their counts, in one pass.

A mention has a row of votes for each candidate, and one for the null antecedent ("no antecedent"). Under a
chromosome's weights it chooses the row with the most points, exactly as in `Ballots.choose`.

Once, before a search:

1. `blocks` merges the columns of votes into a few blocks, so that rows share the sums of their parts.
2. `dominance` drops the candidates that cannot win under any weights within the bounds.
3. `packing` lays out the remaining rows as flat arrays, and `gold` the gold chains.

Then for each population:

4. `shortlist` bounds the points of every row by each gene's lowest and highest weight in the population, and
   drops the rows that cannot win. A mention with one row left is decided: all the chromosomes choose alike.
5. `choice` scores the rows of the undecided mentions, with a chromosome in each lane of a vector (`lanes`),
   and takes each lane's best. Counting the right links then gives the `f1` and `accuracy` fitness.
6. For the `conll` fitness, `components` splits the mentions into connected components, and `conll` counts
   MUC, B³, CEAFe and LEA on each, once for each group of lanes that choose alike. CEAFe needs `assignment`.

The `names` fitness has a kernel of its own, in `names`.

`encoding` says how a choice is held in one integer, and `branchless` has the steps that replace an `if` where
the processor could not predict it. Indices are often cast to unsigned, which spares numba a test for negative
ones. Numba's cache sees only changes to a function's own file: after changing a function or constant that
other files use, delete the `__pycache__` folders of `evolution`.
"""
