/* ---- Frames ---- */
