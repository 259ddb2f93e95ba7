SELECT * FROM _jfr_note;
