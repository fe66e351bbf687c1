//! What the sample guests and hosts say.

/// One step of a conversation.
#[derive(Clone, Copy)]
pub enum Line {
    Guest(&'static str),
    GuestEdited(&'static str),
    /// As written, and as the page shows it.
    GuestTranslated(&'static str, &'static str),
    /// A threaded reply to the message before it.
    GuestReplies(&'static str),
    GuestPhoto,
    GuestUnsent,
    /// A card that carries the guest's account id.
    GuestCard(&'static str),
    GuestReacts,
    /// Someone who travels with the guest who booked.
    Companion(&'static str),
    Host(&'static str),
    Cohost(&'static str),
    Service(&'static str),
}

use Line::{
    Cohost, Companion, Guest, GuestCard, GuestEdited, GuestPhoto, GuestReacts, GuestReplies, GuestTranslated,
    GuestUnsent, Host, Service,
};

/// Hosting threads take these in turn.
pub const HOSTING: [&[Line]; 10] = [
    &[
        Guest("Hi Alex! We can’t wait for our stay."),
        Host("Lovely to hear from you.\n\nCheck-in is from 3 pm, and I’ll send the door code that day."),
        Guest("Perfect, thank you."),
        Guest("Our train gets in a little after noon."),
        Guest("Could we check in early, around 1 pm?"),
    ],
    &[
        Guest("What is the wifi password?"),
        Host("It’s on the card beside the kettle. Tell me if it gives you any trouble."),
    ],
    &[
        Guest("Hello, is there a cot for our baby?"),
        Cohost("Jordan here, I help Alex. Yes, we’ll set it up before you arrive."),
        GuestEdited("Wonderful. And where can we park the car?"),
    ],
    &[
        Guest("The lamp by the bed doesn’t turn on."),
        GuestPhoto,
        Host("Sorry about that! There are spare bulbs under the sink."),
        GuestReacts,
    ],
    &[
        Guest("We may need one more night."),
        Host("That should work. Send a change request when you know."),
        GuestCard("Trip change requested"),
    ],
    &[
        Host("Welcome! Ask me anything about the area."),
        Guest("Bonjour ! Où peut-on déjeuner près du port ? 🥐\n\nありがとうございます"),
    ],
    &[
        Guest("Is late checkout possible?"),
        Companion("Even an hour would help us."),
        Cohost("Noon is fine. Safe travels!"),
    ],
    &[
        Guest("Hello! Do you allow a small, quiet dog?"),
        Guest("Your page says <i>ask first</i> & so I am. Sent Friday, 8:15 AM. Read by Alex"),
    ],
    &[
        GuestTranslated("Gracias por las indicaciones.", "Thanks for the directions."),
        Host("You’re welcome!"),
        Service("Reminder: share your check-in details"),
    ],
    &[Host("How is everything so far?"), GuestReplies("All good, the view is beautiful."), GuestUnsent],
];

/// Repeated to make one thread longer than two pages of messages.
pub const SMALL_TALK: [Line; 4] = [
    Guest("Is there a market nearby?"),
    Host("On the square, on Saturdays."),
    Guest("And somewhere to hire bicycles?"),
    Host("The shop by the bridge has them."),
];

/// Here `Host` is still our host, travelling, and `Guest` the other side.
pub const OWN_TRIP: &[Line] = &[Host("We’ll arrive at about six."), Guest("See you then, Alex!")];
pub const SUPPORT: &[Line] = &[Host("Where do I find my tax summary?"), Guest("It is under Earnings.")];
pub const ARCHIVED: &[Line] = &[Guest("We found another place, thanks."), Host("Enjoy your trip!")];
