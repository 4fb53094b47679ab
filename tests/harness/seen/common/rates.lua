return { tax = 20 }
