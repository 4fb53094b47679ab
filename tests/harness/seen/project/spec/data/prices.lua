return { sword = 30 }
