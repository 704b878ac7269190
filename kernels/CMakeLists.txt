pt_folder(USES base LINK Threads::Threads)
