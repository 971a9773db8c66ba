"""Makes datasets: invents or imports tables, poses questions on them, validates and stores the rows."""
