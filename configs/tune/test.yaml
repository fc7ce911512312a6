mode: test  # the RMSL paper's search for the best test score; marked on every output
