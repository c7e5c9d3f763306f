"""Random programs of several ops, with the results that NumPy gives for them.

| Module | Job |
|---|---|
| `choices` | Random decisions that can be changed one at a time |
| `values`, `builder` | Writing a function's text along with its NumPy twin |
| `arithmetic`, `windows` | What the ops mean, in NumPy |
| `operands`, `*_ops`, `control_flow` | One function for each kind of step in a program |
| `generate` | Whole programs from those steps |
| `passes`, `targets`, `runner_main` | Transforming a program, and running it |
| `trials`, `shrink` | Judging the outcome, and making a failure small |

Only `passes`, `targets` and `trials` depend on the code under test.
"""
