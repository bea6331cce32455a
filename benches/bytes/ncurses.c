/* Draws screens with ncurses, and ends the output of each with a NUL byte.
 *
 * The size comes from COLUMNS and LINES. Standard input holds the screens, row by row. */

#define _XOPEN_SOURCE 700
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* A colour of -1 is the terminal's own. */
struct cell {
    int32_t character, ink, paper, attributes;
};

static const attr_t ATTRIBUTES[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};

static void put(int y, int x, struct cell cell) {
    attr_t attributes = A_NORMAL;
    for (size_t bit = 0; bit < sizeof ATTRIBUTES / sizeof *ATTRIBUTES; bit++)
        if (cell.attributes >> bit & 1) attributes |= ATTRIBUTES[bit];
    int pair = cell.ink < 0 && cell.paper < 0 ? 0 : alloc_pair(cell.ink, cell.paper);
    wchar_t text[] = {cell.character, 0};
    cchar_t styled;
    setcchar(&styled, text, attributes, 0, &pair);
    mvadd_wchnstr(y, x, &styled, 1);
}

int main(void) {
    if (!setlocale(LC_ALL, "")) {
        fputs("the UTF-8 locale is missing\n", stderr);
        return 1;
    }
    initscr();
    start_color();
    use_default_colors();
    /* Everything that lets ncurses save bytes: scrolling, and a hidden cursor left where it is. */
    idlok(stdscr, TRUE);
    idcok(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    curs_set(0);
    /* Otherwise it takes the next screen for typing, and puts off drawing this one. */
    typeahead(-1);

    for (;;) {
        for (int place = 0; place < LINES * COLS; place++) {
            struct cell cell;
            if (fread(&cell, sizeof cell, 1, stdin) != 1) return place != 0;
            put(place / COLS, place % COLS, cell);
        }
        refresh();
        if (write(STDOUT_FILENO, "", 1) != 1) return 1;
    }
}
