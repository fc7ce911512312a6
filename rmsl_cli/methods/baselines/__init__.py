"""The methods that the RMSL paper compares with."""
