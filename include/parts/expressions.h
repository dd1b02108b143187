/* ---- Expressions ---- */
