"""Tables, figures and the HTML report. They read records and never train."""
