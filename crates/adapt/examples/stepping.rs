//! Steps the procedure, looks at what it shows, and changes model midway.

mod common;

use adapt::{Adapt, Learner, Session};

fn show(session: &Session, model: &str) {
    let view = session.view();
    println!(
        "{model:>5}: {:4} red, {:4} blue, estimated FDP {:.3}",
        view.red(),
        view.blue(),
        view.fdp()
    );
}

fn main() -> Result<(), adapt::Error> {
    let (p, x) = common::study();
    let mut session = Adapt::new().start(&p, &x)?;
    println!("mask: {}", session.view().mask());
    show(&session, "start");

    // A simple model clears away the obvious.
    let mut glm = Learner::Glm.rule();
    for _ in 0..2 {
        session.step(glm.as_mut());
        show(&session, "glm");
    }

    // A richer one takes over, and stops at the very row where the estimate reaches 0.1.
    let mut gam = Learner::Gam.rule();
    session.run_until(gam.as_mut(), 0.1);
    show(&session, "gam");

    // Finishing the run answers every other level too.
    let fit = session.finish(gam.as_mut());
    println!("{} discoveries at 0.1 and {} at 0.05", fit.count(0.1), fit.count(0.05));
    Ok(())
}
