/* ---- Exchange ---- */
