SELECT checked_size FROM ${side}_checked;
