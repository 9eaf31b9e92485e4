root: main.c
	$(CC) -Wall -o $@ main.c
