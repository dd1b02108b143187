/* ---- Windows ---- */
