-- Found only through `lpath`.
return { potion = 30 }
